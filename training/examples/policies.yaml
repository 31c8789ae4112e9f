# Invented sources and claims, written and labelled by a language model.
- title: Larkmoor Outfitters > Returns
  question: Can I send back a jacket I bought three weeks ago?
  source: |
    Unworn items may be returned within 45 days of delivery for a refund to the original payment method. A $6 label fee is deducted unless you choose store credit. Swimwear and monogrammed items are final sale. Refunds post 5 to 7 business days after we receive the parcel.
  supports: ["Yes, as long as it's unworn and not monogrammed, Larkmoor gives you 45 days from delivery to send it back.", "If you'd rather avoid the $6 label fee, just pick store credit.", "Unfortunately, you can't return swimwear."]
  refutes: ["Keep in mind that the $6 label fee only applies if you pick store credit."]
  neither: ["Yes, you have 45 days from delivery, and we'll email you when the parcel arrives.", "Unfortunately, you can't return items at a physical store."]
  answers: [["Can I return a monogrammed bag?", "No.", supports], ["How long is the return window?", "5 to 7 business days.", refutes]]
- source: |
    Full-time employees accrue 1.5 days of paid leave per month. Up to five unused days carry into the next year and lapse on 31 March. Leave of more than ten consecutive days needs director approval; shorter absences are approved by the line manager. Contractors do not accrue leave.
  supports: ["As a full-timer, you'll build up 18 days of paid leave over a year.", "You can roll over five days at most, but be sure to use them by the end of March.", "For a three-day break, your line manager is the one who signs off."]
  refutes: ["Good news: all of your unused days roll over to next year.", "For a three-week break, your line manager's sign-off is all you need."]
  neither: ["You can roll over five days at most, and any others are paid out in January.", "Part-time staff earn leave in proportion to their hours."]
- question: My basement flooded. Am I covered?
  source: |
    We cover sudden and accidental discharge of water from plumbing or appliances. We do not cover surface flooding, or seepage continuing for more than 14 days. Sewer backup is covered only with Endorsement W2, up to $10,000. A $750 deductible applies to each water claim.
  supports: ["It depends on the cause: a pipe that suddenly bursts is covered, whereas surface flooding isn't.", "If the sewer backed up, you'd need to have Endorsement W2, which pays no more than $10,000.", "Also, you'll bear $750 of every water claim yourself."]
  refutes: ["A slow seep that has gone on for months would still be covered.", "Also, you'll only pay the $750 deductible once, however many water claims you file."]
  neither: ["If the sewer backed up, you'd need Endorsement W2, which costs about $60 a year.", "I'm afraid mould removal isn't covered."]
- title: Fenwick Bank > Everyday Checking > Fees
  source: |
    The $12 monthly fee is waived when you keep a daily balance of $1,500 or receive direct deposits totalling $500 in the statement period. Customers under 24 pay no monthly fee. Withdrawals at other banks' ATMs cost $2.50 each, plus any operator surcharge.
  supports: ["You can avoid the Everyday Checking fee with either a $1,500 daily balance or $500 in direct deposits.", "At 21, you wouldn't be charged the monthly fee at all.", "Using another bank's machine will cost you at least $2.50."]
  refutes: ["To avoid the fee, you need both a $1,500 daily balance and $500 in direct deposits."]
  neither: ["Fenwick's savings account has a $5 monthly fee.", "Customers under 24 and military veterans aren't charged the monthly fee."]
  answers: [["Is there a fee at other banks' ATMs?", "Yes.", supports], ["What balance waives the fee?", "$500.", refutes]]
- source: |
    You may renew your passport by post if it is undamaged and was issued within the last 15 years, when you were 16 or older. Everyone else must apply in person. Routine processing takes eight weeks. Expedited processing takes three weeks and costs an additional 55 crowns.
  supports: ["If your passport is damaged, you'll have to go in person rather than mail it.", "In a hurry? Paying 55 crowns extra cuts the wait from eight weeks to three.", "A passport you got at age 12 can't be renewed by post."]
  refutes: ["Sure, you can mail in a passport that was issued 20 years ago."]
  neither: ["If your passport is damaged, you'll have to go in person with two photos.", "You won't get your old passport back."]
- question: Since my rent is $1,400, what would it cost to leave early?
  source: |
    Tenant may terminate this Lease before expiry by giving sixty days' written notice and paying a fee equal to one month's rent. The fee shall not apply where Tenant is called to active military service. The security deposit may not be applied toward the fee.
  supports: ["You can break the lease, but you'll owe a month's rent and must give 60 days' notice in writing.", "No, you can't use your deposit to cover that charge.", "The one stated exception to the fee is being called up for active military duty."]
  refutes: ["You can break the lease with 30 days' notice over the phone."]
  neither: ["Your rent is $1,400 a month.", "Your deposit will be returned within 21 days of moving out."]
- title: Aerlyn Air > Baggage
  source: |
    Saver fares include one personal item only. Standard fares add a cabin bag of up to 8 kg, and Flex fares also include one 23 kg checked bag. Extra bags cost €30 online or €55 at the airport. Pushchairs and wheelchairs travel free on every fare.
  supports: ["On an Aerlyn Saver ticket, a cabin bag isn't included.", "I'd add your bag online, since that's €25 cheaper than at the airport.", "You won't pay anything to bring a pushchair, whichever fare you booked."]
  refutes: ["Your Standard ticket comes with a 23 kg checked bag."]
  neither: ["You won't pay anything to bring a pushchair or a child car seat.", "Online bag sales close three hours before departure."]
- source: |
    Employees with twelve months' service receive 18 weeks of fully paid parental leave as primary caregiver, or six weeks as secondary caregiver. The policy applies equally to birth and adoption. Leave must be completed within a year of the child's arrival and may be split into two blocks.
  supports: ["Yes, adoptive parents get the same leave as birth parents.", "Once you've been here a year, you can take six weeks on full pay as the secondary caregiver.", "You don't have to take it all at once; two separate stretches are fine."]
  refutes: ["As primary caregiver you'd get 18 weeks at half pay.", "You can save part of it until two years after the child arrives."]
  neither: ["Yes, adoptive and foster parents get the same leave as birth parents.", "You'll need to tell HR eight weeks in advance."]
  answers: [["Must I take it in one go?", "Yes.", refutes], ["How long for a primary caregiver?", "18 weeks.", supports]]
- question: Someone used my debit card. What do I owe?
  source: |
    If you notify us within two business days of learning that your card is lost, your liability is limited to $50. After that it may reach $500. We investigate within ten business days; if we need longer, we provisionally credit your account while the review continues.
  supports: ["Report it within two business days of noticing the card is gone, and you'll be out $50 at most.", "If you wait longer, you could be on the hook for up to $500.", "Should the investigation run past ten business days, you'll get a temporary credit in the meantime."]
  refutes: ["Don't worry, your liability never exceeds $50, no matter when you report it."]
  neither: ["We'll also send you a replacement card free of charge.", "You don't need to file a police report."]
- source: |
    The warranty covers manufacturing defects for two years from purchase, and the battery for one year. It does not cover drops or liquid damage and is void after unauthorised repair. Coverage transfers to subsequent owners who hold the original receipt. We may repair or replace the unit at our discretion.
  supports: ["Since the battery is only covered for a year, a failure at 18 months wouldn't qualify.", "Buying it second-hand is fine, provided you have the original receipt.", "It's up to the company whether you get a repair or a replacement."]
  refutes: ["It's up to you whether you get a repair or a replacement.", "Sorry, only the first buyer can ever use the warranty."]
  neither: ["Defects are covered for two years, with shipping paid both ways.", "Replacement units may be refurbished."]
- title: City of Dunmarrow > Resident parking permits
  question: How do I get a permit?
  source: |
    Apply with proof of address dated within three months. The first vehicle costs £60 a year and the second £140; no household may hold more than two permits. Electric vehicles are half price. A permit is valid only in your own zone and does not guarantee a space.
  supports: ["In Dunmarrow, you'll need a proof of address that's no more than three months old.", "If your only car is electric, you'd pay £30 a year.", "I'm afraid your household can't get a permit for a third car."]
  refutes: ["Once you have it, you can use it in any zone in the city."]
  neither: ["You'll need a recent proof of address and your insurance certificate.", "Motorcycles don't need a permit."]
  answers: [["Does it guarantee a space?", "No.", supports], ["Is there a discount for electric cars?", "No.", refutes]]
- source: |
    Prior authorisation is required for MRI scans and planned inpatient stays, but never for emergency care. In-network providers submit the request for you. If you use an out-of-network provider, obtaining authorisation is your responsibility, and benefits are reduced by 50% if you fail to do so.
  supports: ["No, you don't need approval first in an emergency.", "Your MRI does need advance approval, but an in-network doctor will handle the request.", "Going out of network without the required approval would halve your benefits."]
  refutes: ["Your out-of-network doctor is responsible for getting the approval, not you."]
  neither: ["Your MRI does need advance approval, which usually takes three days.", "Physical therapy is limited to 20 visits a year."]
- question: Can I cancel my annual plan?
  source: |
    You can cancel at any time under Account > Billing, and access continues until the end of the paid period. Annual plans are refunded in full if cancelled within 14 days; monthly plans are non-refundable. Subscriptions bought through an app store must be cancelled in that store.
  supports: ["Of course. Head to Account > Billing, unless you subscribed through an app store, in which case you cancel there.", "You'll get all your money back on an annual plan if you cancel in the first two weeks.", "Monthly payments, on the other hand, aren't refunded."]
  refutes: ["Be aware that cancelling a monthly plan cuts off your access immediately."]
  neither: ["We keep your saved data for 90 days after you cancel.", "You can cancel or pause your plan under Account > Billing."]
- source: |
    Submit expenses within 30 days. Receipts are required for any item over $25. Meals are reimbursed up to $70 a day, excluding alcohol. Economy class is mandatory for flights under seven hours; longer flights may be booked in premium economy. Commuting costs are never reimbursable.
  supports: ["You don't need a receipt for that $15 taxi ride.", "For a nine-hour flight you're allowed premium economy, but a four-hour one has to be economy.", "Neither wine with dinner nor your usual commute can be claimed."]
  refutes: ["You can claim up to $70 for each meal, including alcohol."]
  neither: ["Submit your claim within 30 days and you'll be repaid in the next payroll.", "Hotel stays are capped at $200 a night."]
- title: Mutual Non-Disclosure Agreement > 6. Exclusions and term
  source: |
    The obligations herein do not apply to information that is publicly available or independently developed by the Recipient. The Recipient may disclose information when compelled by court order, provided it first notifies the Discloser. Obligations survive for three years after termination, save that trade secrets remain protected indefinitely.
  supports: ["Under this NDA, anything that's already public doesn't have to be kept confidential.", "You can comply with a court order, but you have to tell the other side beforehand.", "Most duties end three years after termination, though there's no time limit for trade secrets."]
  refutes: ["All duties, including those for trade secrets, end three years after termination."]
  neither: ["You can comply with a court order, but you have to tell the other side ten days beforehand.", "Disputes under this NDA go to arbitration."]
- question: I quit my job. Can I claim benefits?
  source: |
    To qualify for jobseeker payments you must have worked 26 of the past 52 weeks. People who resign are ineligible unless they left because of harassment or unsafe conditions. The first week is unpaid. Payments equal 55% of prior earnings and last up to 24 weeks.
  supports: ["Generally not, unless harassment or unsafe conditions made you leave.", "If you qualify, you'd receive a little over half of your former pay for as long as 24 weeks.", "Note that you won't get anything for the first week."]
  refutes: ["You only need to have worked 12 weeks in the past year."]
  neither: ["You'll need to apply for at least three jobs each week.", "If you qualify, you'd receive 55% of your former pay, tax-free."]
  answers: [["How long can payments last?", "52 weeks.", refutes], ["Is the first week paid?", "Yes.", refutes], ["What share of earnings is paid?", "55%.", supports]]
- source: |
    Withdrawing principal from a certificate before maturity incurs a penalty of 90 days' interest for terms up to one year, and 180 days' interest for longer terms. The penalty is waived on the owner's death. Certificates renew automatically unless you act within the ten-day grace period.
  supports: ["Cashing out your three-year certificate early would cost you about six months of interest.", "If you do nothing during the ten-day grace period, it simply rolls over.", "There's no penalty if the account holder has passed away."]
  refutes: ["Cashing out your six-month certificate early would cost you 180 days of interest."]
  neither: ["If you do nothing, it rolls over at a lower rate.", "You need at least $1,000 to open one."]
- title: Pawhaven Pet Cover > Waiting periods
  source: |
    Accident cover starts after 48 hours and illness cover after 14 days. Cruciate ligament conditions have a six-month wait, which we waive if a vet examines your pet in the first month. Pre-existing conditions are excluded. Vaccinations are paid only under the optional Wellness add-on.
  supports: ["With Pawhaven, accidents are covered after two days, while illnesses take two weeks.", "You can skip the cruciate wait by getting a vet exam during the first month.", "Shots aren't included unless you add Wellness."]
  refutes: ["Yes, a condition your dog had before you signed up is covered after 14 days."]
  neither: ["Shots and dental cleanings are paid under the Wellness add-on.", "Pets over twelve can't be enrolled."]
- question: Can I work from abroad for a while?
  source: |
    Hybrid staff must attend the office on Tuesdays and Thursdays. Working from another country is allowed for up to 20 working days a year with written approval from HR. Staff on probation are not eligible. The company does not pay travel or visa costs for such stays.
  supports: ["Yes, for up to 20 working days a year, as long as HR agrees in writing and you're past probation.", "You'd have to cover the flights and any visa without the company's help.", "As a hybrid employee, you're expected in the office two days a week."]
  refutes: ["Yes, and a verbal OK from your manager is all it takes."]
  neither: ["For tax reasons, stays abroad are limited to 20 working days a year.", "You can't take your company laptop outside Europe."]
- source: |
    You may request a copy of your personal data free of charge, and we will respond within one month. We delete account data on request, except invoices, which the law obliges us to retain for seven years. We share data with delivery partners but never sell it.
  supports: ["Getting a copy of your data won't cost you anything, and you'll hear back within a month.", "We can erase your account data, but invoices have to stay for seven years for legal reasons.", "Your information isn't sold, although delivery partners do receive it."]
  refutes: ["Rest assured, your information is never passed to any other company."]
  neither: ["You'll get a free copy of your data as a CSV file.", "Your information isn't stored outside the country."]
- title: Tessel Mobile > Roaming
  question: Will my phone work on my trip?
  source: |
    In Zone A, calls and texts come from your normal allowance and data is free up to 15 GB a month. Zone B requires a £5 day pass, which activates automatically on first use. Passes are not valid on ships or aircraft. Prepaid customers cannot roam in Zone B.
  supports: ["Tessel lets you use as much as 15 GB a month in Zone A at no charge.", "You don't need to switch on the £5 Zone B pass, as it starts when you first use your phone.", "The pass won't help you on a cruise ship."]
  refutes: ["As a prepaid customer, you can roam in Zone B for £5 a day."]
  neither: ["Turkey is in Zone B, so you'll need the £5 pass.", "After 15 GB, your speed is reduced."]
  answers: [["Does the pass work on a plane?", "No.", supports], ["Does the pass start by itself?", "No.", refutes]]
- source: |
    A shed does not need a building permit if it is under 12 square metres, single-storey and at least one metre from every boundary. Any structure with plumbing requires a permit regardless of size. Owners, not contractors, are liable for fines for unpermitted work.
  supports: ["A one-storey, 10 square metre shed without plumbing is exempt if it sits two metres from your boundaries.", "Adding a plumbed-in sink means you'll need a permit, however small the shed is.", "If the work is done without a required permit, the fine falls on you as the owner."]
  refutes: ["If the work is done without a required permit, your builder pays the fine rather than you."]
  neither: ["As the owner, you could be fined up to $2,000.", "Fences under two metres don't need a permit."]
- question: How does the retirement match work?
  source: |
    The company matches 100% of the first 4% of salary you contribute. Your own contributions vest immediately; matching contributions vest after three years of service. New hires are enrolled automatically at 3% and may opt out at any time. Bonuses are not matched.
  supports: ["To get the full match, you'd need to raise your contribution from the default 3% to 4%.", "What you put in is yours right away, but the employer's share takes three years to vest.", "Taking part isn't compulsory."]
  refutes: ["The employer's share is yours to keep from day one."]
  neither: ["You can borrow against your balance after three years.", "New hires are automatically enrolled at 3% in a target-date fund."]
- source: |
    Trip cancellation benefits are payable if you or a close relative become seriously ill, or if you are summoned for jury duty. Change of mind and fear of travel are not covered. Claims must be filed within 20 days, with a doctor's statement where illness is the cause.
  supports: ["I'm sorry about your mother. A close relative's serious illness is a covered reason to cancel.", "For an illness claim, send a doctor's statement and file within 20 days.", "Simply being nervous about the trip wouldn't qualify."]
  refutes: ["Unfortunately, being called for jury duty wouldn't qualify."]
  neither: ["For an illness claim, upload a doctor's statement through the mobile app.", "The most you can get back is $5,000 per trip."]
- title: Small Claims Tribunal > Before you file
  source: |
    The tribunal hears money disputes of up to $15,000. It cannot hear defamation or family matters. Lawyers may advise you but may not represent you at the hearing. The respondent has 21 days to reply, after which you may request a default judgment. Only the respondent may appeal.
  supports: ["A $9,000 dispute is within the small claims limit.", "You can get a lawyer's advice, but they can't argue the case for you at the hearing.", "If the other side stays silent for three weeks, you can ask for a default judgment."]
  refutes: ["Either side can appeal the decision.", "Yes, you can bring your defamation case here if it's under $15,000."]
  neither: ["If the other side stays silent for three weeks, you can pay $40 to ask for a default judgment.", "Hearings aren't open to the public."]
- question: My parcel says delivered but it isn't here.
  source: |
    Please wait 48 hours, as carriers sometimes scan parcels early. If it has still not arrived, contact us within 15 days and we will reship or refund, whichever you prefer. Orders over $300 require a signed declaration. For marketplace orders, contact the seller instead.
  supports: ["Sorry about that! Give it two days, because parcels are sometimes marked delivered ahead of time.", "If it doesn't turn up, you can choose between a new shipment and your money back.", "If it was a marketplace purchase, the seller is the one to talk to."]
  refutes: ["You'll have to sign a declaration only if the order was under $300."]
  neither: ["If it doesn't turn up, we'll reship it by express delivery.", "Your parcel was probably left with a neighbour."]
  answers: [["Can I choose a refund?", "Yes.", supports], ["How long should I wait first?", "15 days.", refutes]]
- source: |
    During the fixed-rate period you may overpay up to 10% of the outstanding balance each year without charge. Anything above that attracts a 3% charge on the excess. Unused allowance does not carry forward. Overpayments shorten the term unless you ask us to lower your monthly payment.
  supports: ["On a £200,000 balance, you could pay an extra £20,000 this year for free.", "The 3% charge only hits the part that goes over your allowance.", "By default, paying extra ends the loan sooner rather than cutting your monthly bill."]
  refutes: ["Whatever allowance you don't use gets added to next year's."]
  neither: ["Your 10% allowance resets every 1 January.", "You can't take a payment holiday during the fixed period."]
- title: Staff handbook > Grievances
  source: |
    Raise the matter with your manager first, unless it concerns them, in which case go directly to HR. A hearing will be held within ten working days. You may bring a colleague or union representative, but not a solicitor. Anonymous reports are investigated, though we cannot share the outcome.
  supports: ["Since the complaint is about your manager, you can take it straight to HR.", "You're welcome to have a coworker or union rep with you at the hearing.", "You can report anonymously, but you won't be told the result."]
  refutes: ["Reports made without a name aren't looked into."]
  neither: ["A hearing chaired by a senior director will take place within ten working days.", "You aren't allowed to record the hearing."]
- question: Can I work on my student visa?
  source: |
    Degree students may work up to 20 hours a week in term time and full time during official vacations. Language-course students may not work. Self-employment is prohibited for all student visa holders. Placements that form a required part of the course do not count toward the limit.
  supports: ["If you're studying for a degree, yes: 20 hours a week during term, and full time in the holidays.", "Working for yourself isn't allowed on this visa.", "A compulsory course placement won't use up any of your 20 hours."]
  refutes: ["If you're on a language course, you can work up to 20 hours a week."]
  neither: ["Your spouse can work full time while you study.", "Working for yourself isn't allowed and carries a five-year entry ban."]
- source: |
    Provider's total liability shall not exceed the fees paid in the twelve months preceding the claim, except in cases of fraud or gross negligence. Neither party is liable for lost profits. Customer may terminate for material breach if Provider fails to cure within thirty days of written notice.
  supports: ["In most cases, the most you could recover is what you paid over the previous year.", "That cap doesn't protect the provider if it commits fraud.", "You can end the contract over a serious breach, but you must first give them 30 days to fix it."]
  refutes: ["The cap holds even where the provider was grossly negligent."]
  neither: ["You can end the contract over an unfixed serious breach and get prepaid fees back.", "The contract renews automatically every twelve months."]
